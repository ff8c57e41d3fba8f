"""The exchange-calendars code of a listing, by its symbol's suffix, its index's name or its time zone."""

BY_SUFFIX = {
    "AS": "XAMS", "AT": "ASEX", "AX": "XASX", "BA": "XBUE", "BD": "XBUD", "BK": "XBKK", "BO": "XBOM",
    "BR": "XBRU", "CN": "XTSE", "CO": "XCSE", "DE": "XETR", "F": "XFRA", "HE": "XHEL", "HK": "XHKG",
    "IL": "XLON", "IR": "XDUB", "IS": "XIST", "JK": "XIDX", "JO": "XJSE", "KL": "XKLS", "KQ": "XKRX",
    "KS": "XKRX", "L": "XLON", "LS": "XLIS", "MC": "XMAD", "MI": "XMIL", "MX": "XMEX", "NE": "XTSE",
    "NS": "XBOM", "NZ": "XNZE", "OL": "XOSL", "PA": "XPAR", "PR": "XPRA", "SA": "BVMF", "SI": "XSES",
    "SN": "XSGO", "SR": "XSAU", "SS": "XSHG", "ST": "XSTO", "SW": "XSWX", "SZ": "XSHG", "T": "XTKS",
    "TA": "XTAE", "TO": "XTSE", "TW": "XTAI", "TWO": "XTAI", "V": "XTSE", "VI": "XWBO", "WA": "XWAR",
}  # fmt: skip
BY_INDEX = {
    "^AEX": "XAMS", "^AXJO": "XASX", "^BSESN": "XBOM", "^BVSP": "BVMF", "^FCHI": "XPAR", "^FTSE": "XLON",
    "^GDAXI": "XETR", "^GSPTSE": "XTSE", "^HSI": "XHKG", "^IBEX": "XMAD", "^KS11": "XKRX", "^N225": "XTKS",
    "^NSEI": "XBOM", "^SSMI": "XSWX", "^STOXX50E": "XETR",
}  # fmt: skip
BY_ZONE = {
    "Africa/Johannesburg": "XJSE", "America/Argentina/Buenos_Aires": "XBUE", "America/Bogota": "XBOG",
    "America/Chicago": "XNYS", "America/Lima": "XLIM", "America/Mexico_City": "XMEX",
    "America/New_York": "XNYS", "America/Santiago": "XSGO", "America/Sao_Paulo": "BVMF",
    "America/Toronto": "XTSE", "Asia/Bangkok": "XBKK", "Asia/Dubai": "XDFM", "Asia/Hong_Kong": "XHKG",
    "Asia/Jakarta": "XIDX", "Asia/Jerusalem": "XTAE", "Asia/Karachi": "XKAR", "Asia/Kolkata": "XBOM",
    "Asia/Kuala_Lumpur": "XKLS", "Asia/Manila": "XPHS", "Asia/Riyadh": "XSAU", "Asia/Seoul": "XKRX",
    "Asia/Shanghai": "XSHG", "Asia/Singapore": "XSES", "Asia/Taipei": "XTAI", "Asia/Tokyo": "XTKS",
    "Atlantic/Reykjavik": "XICE", "Australia/Sydney": "XASX", "Europe/Amsterdam": "XAMS",
    "Europe/Athens": "ASEX", "Europe/Berlin": "XETR", "Europe/Brussels": "XBRU", "Europe/Bucharest": "XBSE",
    "Europe/Budapest": "XBUD", "Europe/Copenhagen": "XCSE", "Europe/Dublin": "XDUB",
    "Europe/Helsinki": "XHEL", "Europe/Istanbul": "XIST", "Europe/Lisbon": "XLIS", "Europe/London": "XLON",
    "Europe/Madrid": "XMAD", "Europe/Moscow": "XMOS", "Europe/Oslo": "XOSL", "Europe/Paris": "XPAR",
    "Europe/Prague": "XPRA", "Europe/Riga": "XRIS", "Europe/Rome": "XMIL", "Europe/Stockholm": "XSTO",
    "Europe/Tallinn": "XTAL", "Europe/Vienna": "XWBO", "Europe/Vilnius": "XLIT", "Europe/Warsaw": "XWAR",
    "Europe/Zurich": "XSWX", "Pacific/Auckland": "XNZE",
}  # fmt: skip
