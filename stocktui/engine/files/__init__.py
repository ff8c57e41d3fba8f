"""One reading of the tables that people download and save: their columns, dates and numbers."""
