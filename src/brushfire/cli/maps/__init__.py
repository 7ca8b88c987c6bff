"""The commands that search a map, and the options and positions of any command that opens one."""
