/* LZW: pack generated text into 12-bit codes, unpack it again and compare. */
#include <stdio.h>
#include <string.h>

#define CODES 4096
#define SLOTS 5021
#define LENGTH 60000

static unsigned char text[LENGTH], packed[2 * LENGTH], again[LENGTH];
static struct bits { unsigned char *at; unsigned held; int count; } stream;

static void put(unsigned code)
{
    stream.held |= code << stream.count;
    for (stream.count += 12; stream.count >= 8; stream.count -= 8)
        *stream.at++ = stream.held, stream.held >>= 8;
}

static unsigned get(void)
{
    for (; stream.count < 12; stream.count += 8)
        stream.held |= *stream.at++ << stream.count;
    unsigned code = stream.held & 0xfff;
    stream.held >>= 12, stream.count -= 12;
    return code;
}

static int pack(void)
{
    static struct { int key; short code; } table[SLOTS];
    int prefix = text[0], next = 256;
    memset(table, -1, sizeof table);
    stream = (struct bits){packed};
    for (int i = 1; i < LENGTH; i++) {
        int key = prefix << 8 | text[i], slot = key % SLOTS;
        while (table[slot].key != -1 && table[slot].key != key)
            slot = (slot + 97) % SLOTS;
        if (table[slot].key == key) {
            prefix = table[slot].code;
            continue;
        }
        put(prefix), prefix = text[i];
        if (next < CODES)
            table[slot].key = key, table[slot].code = next++;
    }
    put(prefix), put(0);
    return stream.at - packed;
}

static void unpack(void)
{
    static struct { int start, length; } phrases[CODES];
    int done = 0, next = 256;
    stream = (struct bits){packed};
    while (done < LENGTH) {
        unsigned code = get();
        int start = done;
        if (code < 256)
            again[done++] = code;
        for (int i = 0; code >= 256 && i < phrases[code].length; i++)
            again[done++] = again[phrases[code].start + i];
        if (next < CODES)
            phrases[next].start = start, phrases[next++].length = done - start + 1;
    }
}

int main(void)
{
    static const char *const words[] = {"load ", "store ", "the ", "register ", "word ", "and ", "branch.\n", "if "};
    unsigned seed = 9, sum = 0;
    int rounds;
    if (scanf("%d", &rounds) != 1)
        return 1;
    while (rounds--) {
        const char *word = "";
        for (int i = 0; i < LENGTH; text[i++] = *word++)
            if (!*word)
                word = words[(seed = seed * 69069 + 1) >> 29];
        sum = sum * 3 + pack();
        unpack();
        if (memcmp(text, again, LENGTH))
            return 2;
    }
    printf("lzw %u\n", sum);
    return 0;
}
