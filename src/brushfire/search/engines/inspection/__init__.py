"""What a problem's rules are and what they read, for work that goes on in another process."""
