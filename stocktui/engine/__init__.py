"""Everything that stocktui does, with no drawing and no printing. `engine.Engine` holds its parts."""
