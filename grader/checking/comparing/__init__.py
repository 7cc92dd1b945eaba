"""What plain and sealed comparisons share. None of it touches an object that is not data, such as a handle."""
