"""The Sayso web application. Its modules are private: use the `sayso` command or library."""
