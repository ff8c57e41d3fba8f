"""Numbers, tables and charts as Rich renderables: the only importer of plotext."""
