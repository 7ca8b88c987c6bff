"""The server half of each view. The other half has the same name, in `static/js/views`."""
