from stocktui.cli.main import main

main()
