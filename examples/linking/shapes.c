/* A shared library. */
int calls;

int area(int width, int height)
{
    calls++;
    return width * height;
}
