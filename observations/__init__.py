"""What each lesson prints: its tables, and the sentences that are true of them."""
