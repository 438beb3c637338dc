//! Decoding, resampling, clicks and acoustic features.
