"""One module for each command. Each is imported only when it is called, so that help is instant."""
