/* A function with two parameters and a local, to show its activation record. */
int volta(int q, int r)
{
    int k = q - r;

    return k;
}
