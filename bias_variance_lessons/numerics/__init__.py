"""What keeps the helpers exact and fast. A student can leave this folder closed."""
