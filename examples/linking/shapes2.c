/* The next release of shapes.c: it copes with negative sides, and has one more routine. */
int calls;

int area(int width, int height)
{
    calls++;
    return width * height < 0 ? -width * height : width * height;
}

int volume(int width, int height, int depth)
{
    return area(width, height) * depth;
}
