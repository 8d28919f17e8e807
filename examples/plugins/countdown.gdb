break again
run
continue
who A
