"""What a function is and reads: its instructions, its variables, and the objects around it."""
