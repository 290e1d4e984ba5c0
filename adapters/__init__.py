"""What plugs into the engine: stores and file formats."""
