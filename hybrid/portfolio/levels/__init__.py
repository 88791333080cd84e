"""Light, mid and heavy users among buildings of a like envelope."""
