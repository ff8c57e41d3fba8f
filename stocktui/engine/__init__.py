"""Everything that stocktui does, with no drawing and no printing. Front ends start at `facade.Engine`."""
