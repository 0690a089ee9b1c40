"""The C and C++ SDK: its headers, its builder, and the Python that its calls arrive in."""
