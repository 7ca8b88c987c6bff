"""The typed form: functions, made of blocks of typed operations."""
