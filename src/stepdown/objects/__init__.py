"""What the stages hand one another: object files, linked images and address spaces."""
