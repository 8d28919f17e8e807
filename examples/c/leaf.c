/* A leaf procedure needs no frame: see `stepdown cc -S leaf.c -o -`. */
int leaf(int g, int h, int i, int j)
{
    return (g + h) - (i + j);
}
