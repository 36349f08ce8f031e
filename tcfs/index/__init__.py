"""Where does each term occur? Segments, commits, counts and the Whoosh codec."""
