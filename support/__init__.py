"""What a student never needs to read: options, text, figures, data files, the launcher."""
