"""Chains the stages: from files on disk to a program that is ready to run."""
