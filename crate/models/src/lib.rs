//! The networks, their codecs and their training.
