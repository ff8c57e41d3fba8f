"""Reading brokers' files, each by a declared layout or by its ordinary headings."""
