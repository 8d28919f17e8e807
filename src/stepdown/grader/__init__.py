"""Test a class's submissions against one spec.

    reading      TOML -> Spec, with the reference solution's answers filled in
    submissions  files, folders and downloads -> one Submission for each student
    building     a Submission and the instructor's files -> a program, once for all its tests
    trial        one test on one process
    judging      what that left -> problems and a score
    grading      all of a submission's tests -> Grade
    pool         all of a class, in worker processes
    reports/     Grades -> files

A `Spec`, a `Submission` and a `Grade` are plain data that refer to nothing on disk, so any executor
can carry them. No submission is ever written to disk.
"""
