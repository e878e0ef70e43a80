"""Makes Intel PT recordings without the hardware: a random program, a simulated CPU, and libipt's encoder."""
