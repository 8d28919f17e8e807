/* Linked structures: a search tree, union-find, breadth-first search and Dijkstra's algorithm. */
#include <stdio.h>

#define V 80

struct node { int key, height; struct node *left, *right; };
struct edge { int to, weight; struct edge *next; };
struct queue { int items[V], head, tail; };

static struct node nodes[500];
static struct edge edges[4 * V], *from[V];
static int used, parent[V], distance[V];

struct node *insert(struct node *tree, int key)
{
    if (!tree) {
        nodes[used].key = key;
        return &nodes[used++];
    }
    if (key < tree->key)
        tree->left = insert(tree->left, key);
    else if (key > tree->key)
        tree->right = insert(tree->right, key);
    return tree;
}

int height(const struct node *tree)
{
    if (!tree)
        return 0;
    int left = height(tree->left), right = height(tree->right);
    return 1 + (left > right ? left : right);
}

int find(int x) { return parent[x] == x ? x : (parent[x] = find(parent[x])); }

static void push(struct queue *q, int item) { q->items[q->tail++] = item; }
static int pop(struct queue *q) { return q->items[q->head++]; }

int reach(int start)
{
    struct queue q;
    char seen[V];
    q.head = q.tail = 0;
    for (int i = 0; i < V; i++)
        seen[i] = i == start;
    for (push(&q, start); q.head < q.tail;)
        for (struct edge *e = from[pop(&q)]; e; e = e->next)
            if (!seen[e->to]) {
                seen[e->to] = 1;
                push(&q, e->to);
            }
    return q.tail;
}

void dijkstra(int start)
{
    int done[V];
    for (int i = 0; i < V; i++) {
        distance[i] = i == start ? 0 : 99999;
        done[i] = i < 0;
    }
    for (int step = 0; step < V; step++) {
        int best = -1;
        for (int i = 0; i < V; i++)
            if (!done[i] && (best < 0 || distance[i] < distance[best]))
                best = i;
        done[best] = 1;
        for (struct edge *e = from[best]; e; e = e->next)
            if (distance[best] + e->weight < distance[e->to])
                distance[e->to] = distance[best] + e->weight;
    }
}

int main(void)
{
    struct node *tree = 0;
    int total = 0;
    for (int i = 0; i < 500; i++)
        tree = insert(tree, i * 7919 % 1009);
    for (int i = 0; i < V; i++)
        parent[i] = i;
    for (int i = 0; i < 4 * V; i++) {
        edges[i] = (struct edge){(i * i + 3) % V, 1 + i % 9, from[i % V]};
        from[i % V] = &edges[i];
        parent[find(i % V)] = find(edges[i].to);
    }
    for (int i = 0; i < V; i++)
        total += reach(i);
    dijkstra(1);
    printf("%d %d %d\n", height(tree), total, distance[4]);
    return 0;
}
