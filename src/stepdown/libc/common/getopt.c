/* As POSIX has it: the options end at the first argument that is not one. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

char *optarg;
int optind = 1;
int opterr = 1;
int optopt;

static int refuse(const char *program, const char *letters, const char *problem, int answer)
{
    if (opterr && *letters != ':')
        fprintf(stderr, "%s: %s -- '%c'\n", program, problem, optopt);
    return answer;
}

int getopt(int argc, char *const argv[], const char *letters)
{
    static int position; /* of the last letter taken from argv[optind] */
    char *word = optind < argc ? argv[optind] : NULL, *known, *rest;

    optarg = NULL;
    if (!word || word[0] != '-' || !word[1])
        return -1;
    if (!strcmp(word, "--")) {
        optind++;
        return -1;
    }
    optopt = word[++position];
    rest = word + position + 1;
    known = optopt == ':' ? NULL : strchr(letters, optopt);
    if (!*rest || (known && known[1] == ':')) {
        optind++;
        position = 0;
    }
    if (!known)
        return refuse(argv[0], letters, "invalid option", '?');
    if (known[1] != ':')
        return optopt;
    if (!*rest && optind == argc)
        return refuse(argv[0], letters, "option requires an argument", *letters == ':' ? ':' : '?');
    optarg = *rest ? rest : argv[optind++];
    return optopt;
}
