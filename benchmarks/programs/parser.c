/* Branchy code: a recursive-descent calculator, a state machine, and a digest with many live values. */
#include <stdio.h>

enum kind { NUMBER, PLUS, MINUS, TIMES, DIVIDE, OPEN, CLOSE, END };
static const char *cursor;
static struct { enum kind kind; int value; } token;

static void advance(void)
{
    while (*cursor == ' ')
        cursor++;
    switch (*cursor++) {
    case '+': token.kind = PLUS; break;
    case '-': token.kind = MINUS; break;
    case '*': token.kind = TIMES; break;
    case '/': token.kind = DIVIDE; break;
    case '(': token.kind = OPEN; break;
    case ')': token.kind = CLOSE; break;
    case '\0': token.kind = END; break;
    default:
        token.kind = NUMBER;
        token.value = 0;
        for (cursor--; *cursor >= '0' && *cursor <= '9'; cursor++)
            token.value = token.value * 10 + *cursor - '0';
    }
}

static int sum(void);

static int atom(void)
{
    int value = token.value;
    enum kind kind = token.kind;
    advance();
    if (kind == MINUS)
        return -atom();
    if (kind == OPEN) {
        value = sum();
        advance();
    }
    return value;
}

static int product(void)
{
    int value = atom();
    while (token.kind == TIMES || token.kind == DIVIDE) {
        enum kind kind = token.kind;
        advance();
        value = kind == TIMES ? value * atom() : value / atom();
    }
    return value;
}

static int sum(void)
{
    int value = product();
    while (token.kind == PLUS || token.kind == MINUS) {
        int sign = token.kind == PLUS ? 1 : -1;
        advance();
        value += sign * product();
    }
    return value;
}

int count_comments(const char *s)
{
    enum { CODE, SLASH, COMMENT, STAR } state = CODE;
    int count = 0;
    for (; *s; s++)
        switch (state) {
        case CODE: if (*s == '/') state = SLASH; break;
        case SLASH: state = *s == '*' ? COMMENT : CODE; break;
        case COMMENT: if (*s == '*') state = STAR; break;
        case STAR:
            if (*s == '/')
                count++;
            state = *s == '/' ? CODE : *s == '*' ? STAR : COMMENT;
        }
    return count;
}

#define ROTATE(x, n) ((x) >> (n) | (x) << (32 - (n)))

void digest(unsigned state[8], const unsigned char *bytes)
{
    unsigned w[64], a = state[0], b = state[1], c = state[2], d = state[3];
    unsigned e = state[4], f = state[5], g = state[6], h = state[7];
    for (int i = 0; i < 16; i++)
        w[i] = bytes[4 * i] << 24 | bytes[4 * i + 1] << 16 | bytes[4 * i + 2] << 8 | bytes[4 * i + 3];
    for (int i = 16; i < 64; i++)
        w[i] = w[i - 16] + (ROTATE(w[i - 15], 7) ^ w[i - 15] >> 3) + w[i - 7] + ROTATE(w[i - 2], 17);
    for (int i = 0; i < 64; i++) {
        unsigned t = h + (ROTATE(e, 6) ^ ROTATE(e, 11)) + ((e & f) ^ (~e & g)) + w[i];
        unsigned u = (ROTATE(a, 2) ^ ROTATE(a, 13)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g, g = f, f = e, e = d + t, d = c, c = b, b = a, a = t + u;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

int main(void)
{
    const char *formula = "12 * (345 - 67) / 8 + -(9 + 10 * 11) - 1213 / (14 - 15 * (16 + 17)) + 18 * 19";
    unsigned state[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    int total = 0;
    for (int round = 0; round < 40; round++) {
        cursor = formula;
        advance();
        total += sum() + count_comments("int a; /* one */ a = b / c; /** two **/ return a; /* three * / */");
        if (round % 2)
            digest(state, (const unsigned char *)formula);
    }
    printf("%d %u\n", total, state[0]);
    return 0;
}
