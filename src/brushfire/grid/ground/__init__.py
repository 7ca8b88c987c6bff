"""A map's place in the world, and its lengths on the ground."""
