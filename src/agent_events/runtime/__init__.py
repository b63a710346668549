"""What a generated SDK binds."""
