"""The LC-3 of Patt and Patel's *Introduction to Computing Systems*, second and third editions."""
