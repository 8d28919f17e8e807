/* A tree-walking Lisp with a reader and a mark-and-sweep collector. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum kind { NUMBER, SYMBOL, PAIR, CLOSURE, IF, LAMBDA, DEFINE, ADD, SUB, LESS, CONS, CAR, CDR, ATOM };
typedef struct cell { enum kind kind; int mark, number; struct cell *a, *b; } *ref;
#define CELLS 60000
static struct cell heap[CELLS], symbols[64];
static char names[64][12] = {"", "", "", "", "if", "fn", "def", "+", "-", "<", "cons", "car", "cdr", "atom"};
static int named = ATOM + 1;
static ref spare, globals;
static const char *at;

static ref make(enum kind kind, int number, ref a, ref b)
{
    ref r = spare;
    if (!r)
        abort();
    spare = r->b;
    *r = (struct cell){kind, 0, number, a, b};
    return r;
}

static void mark(ref r) { for (; r && !r->mark; r = r->b) r->mark = 1, mark(r->a); }

static void collect(ref root)
{
    mark(root), mark(globals), spare = NULL;
    for (ref r = heap; r < heap + CELLS; r++)
        if (r->mark) r->mark = 0; else r->b = spare, spare = r;
}

static ref parse(void);
static ref parse_list(void)
{
    while (isspace(*at)) at++;
    if (*at == ')') return at++, NULL;
    ref first = parse();
    return make(PAIR, 0, first, parse_list());
}

static ref parse(void)
{
    char word[12] = "";
    int i, length = strcspn(at, " ()");
    if (*at == '(') return at++, parse_list();
    memcpy(word, at, length), at += length;
    if (isdigit(*word)) return make(NUMBER, atoi(word), NULL, NULL);
    for (i = IF; i < named && strcmp(names[i], word); i++) {}
    if (i == named) strcpy(names[named++], word);
    symbols[i].kind = i <= ATOM ? i : SYMBOL;
    return &symbols[i];
}

static ref find(ref name, ref scope)
{
    for (; scope; scope = scope->b)
        if (scope->a->a == name) return scope->a;
    return NULL;
}

static ref eval(ref x, ref scope)
{
    if (!x || x->kind == NUMBER) return x;
    if (x->kind == SYMBOL) { ref found = find(x, scope); return (found ? found : find(x, globals))->b; }
    ref rest = x->b, a, inner;
    switch (x->a->kind) {
    case IF: return eval(eval(rest->a, scope) ? rest->b->a : rest->b->b->a, scope);
    case LAMBDA: return make(CLOSURE, 0, rest, scope);
    case DEFINE: a = eval(rest->b->a, scope); globals = make(PAIR, 0, make(PAIR, 0, rest->a, a), globals); return a;
    case ADD: return make(NUMBER, eval(rest->a, scope)->number + eval(rest->b->a, scope)->number, NULL, NULL);
    case SUB: return make(NUMBER, eval(rest->a, scope)->number - eval(rest->b->a, scope)->number, NULL, NULL);
    case LESS: return eval(rest->a, scope)->number < eval(rest->b->a, scope)->number ? x : NULL;
    case CONS: a = eval(rest->a, scope); return make(PAIR, 0, a, eval(rest->b->a, scope));
    case CAR: return eval(rest->a, scope)->a;
    case CDR: return eval(rest->a, scope)->b;
    case ATOM: return eval(rest->a, scope) ? NULL : x;
    default:
        a = eval(x->a, scope), inner = a->b;
        for (ref name = a->a->a; name; name = name->b, rest = rest->b)
            inner = make(PAIR, 0, make(PAIR, 0, name->a, eval(rest->a, scope)), inner);
        return eval(a->a->b->a, inner);
    }
}

int main(void)
{
    unsigned sum = 0;
    int rounds;
    if (scanf("%d", &rounds) != 1)
        return 1;
    collect(NULL);
    at = "((def fib (fn (n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2))))))"
         " (def upto (fn (n) (if (< n 1) () (cons n (upto (- n 1))))))"
         " (def map (fn (f l) (if (atom l) () (cons (f (car l)) (map f (cdr l))))))"
         " (def total (fn (l) (if (atom l) 0 (+ (car l) (total (cdr l))))))"
         " (total (map fib (upto 15))) (total (map (fn (n) (total (upto n))) (upto 60))))";
    ref program = parse();
    while (rounds--) {
        globals = NULL;
        for (ref form = program; form; form = form->b)
            sum = sum * 3 + eval(form->a, NULL)->number;
        collect(program);
    }
    printf("lisp %u\n", sum);
    return 0;
}
