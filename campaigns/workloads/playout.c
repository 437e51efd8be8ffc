/* Random playouts of 9x9 Go, the inner loop of a Monte-Carlo engine: small functions full of branches that depend on
 * the board. With BRANCHLESS the neighbour tests are arithmetic instead, and the games are the same. */
#include "workload.h"
#include <stdbool.h>

enum { SIDE = 9, STRIDE = SIDE + 2, POINTS = STRIDE * STRIDE, MAX_MOVES = 3 * SIDE * SIDE, KOMI = 7, PASS = 0 };
enum { GAMES_PER_AUDIT = 16 };
enum colour { BLACK, WHITE, VACANT, BORDER };

static const int beside[4] = {-STRIDE, -1, 1, STRIDE};
static const int diagonal[4] = {-STRIDE - 1, -STRIDE + 1, STRIDE - 1, STRIDE + 1};

/* A chain is named after one of its stones; what is not a stone belongs to chain 0, which means nothing. A chain's
 * liberties are counted once for each stone that they touch. */
struct board {
    uint8_t colour[POINTS], chain[POINTS], next_stone[POINTS];
    int liberties[POINTS], stones[POINTS];
    uint8_t vacant[SIDE * SIDE], vacant_index[POINTS];
    int vacant_count, ko;
};

#ifdef BRANCHLESS

CALLED static bool is_surrounded(const struct board *board, int point, int colour)
{
    int friends = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        friends += (board->colour[point + beside[i]] == colour) | (board->colour[point + beside[i]] == BORDER);
    return friends == 4;
}

CALLED static bool holds_diagonals(const struct board *board, int point, int colour)
{
    int enemies = 0, at_edge = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        enemies += board->colour[point + diagonal[i]] == !colour;
        at_edge |= board->colour[point + diagonal[i]] == BORDER;
    }
    return enemies + at_edge < 2;
}

CALLED static bool is_suicide(const struct board *board, int point, int colour)
{
    int breathes = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        int other = board->colour[point + beside[i]], chain = board->chain[point + beside[i]];
        int left = board->liberties[chain];
#pragma GCC unroll 4
        for (int j = 0; j < 4; j++)
            left -= board->chain[point + beside[j]] == chain;
        breathes |= (other == VACANT) | ((other == colour) & (left > 0)) | ((other == !colour) & (left == 0));
    }
    return !breathes;
}

CALLED static int count_vacant_beside(const struct board *board, int point)
{
    int count = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        count += board->colour[point + beside[i]] == VACANT;
    return count;
}

CALLED static void change_liberties_beside(struct board *board, int point, int change)
{
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        board->liberties[board->chain[point + beside[i]]] += change;
}

#else

CALLED static bool is_surrounded(const struct board *board, int point, int colour)
{
    for (int i = 0; i < 4; i++)
        if (board->colour[point + beside[i]] != colour && board->colour[point + beside[i]] != BORDER)
            return false;
    return true;
}

CALLED static bool holds_diagonals(const struct board *board, int point, int colour)
{
    int enemies = 0, at_edge = 0;
    for (int i = 0; i < 4; i++) {
        if (board->colour[point + diagonal[i]] == !colour)
            enemies++;
        else if (board->colour[point + diagonal[i]] == BORDER)
            at_edge = 1;
    }
    return enemies + at_edge < 2;
}

CALLED static bool is_last_liberty(const struct board *board, int point, int chain)
{
    int touches = 0;
    for (int i = 0; i < 4; i++)
        if (board->chain[point + beside[i]] == chain)
            touches++;
    return board->liberties[chain] == touches;
}

CALLED static bool is_suicide(const struct board *board, int point, int colour)
{
    for (int i = 0; i < 4; i++) {
        int other = board->colour[point + beside[i]];
        if (other == VACANT)
            return false;
        if (other != BORDER && is_last_liberty(board, point, board->chain[point + beside[i]]) != (other == colour))
            return false;
    }
    return true;
}

CALLED static int count_vacant_beside(const struct board *board, int point)
{
    int count = 0;
    for (int i = 0; i < 4; i++)
        if (board->colour[point + beside[i]] == VACANT)
            count++;
    return count;
}

CALLED static void change_liberties_beside(struct board *board, int point, int change)
{
    for (int i = 0; i < 4; i++)
        if (board->colour[point + beside[i]] <= WHITE)
            board->liberties[board->chain[point + beside[i]]] += change;
}

#endif

CALLED static bool is_eye(const struct board *board, int point, int colour)
{
    return is_surrounded(board, point, colour) && holds_diagonals(board, point, colour);
}

static void vacate(struct board *board, int point)
{
    board->colour[point] = VACANT;
    board->chain[point] = 0;
    board->vacant_index[point] = (uint8_t)board->vacant_count;
    board->vacant[board->vacant_count++] = (uint8_t)point;
}

CALLED static int capture(struct board *board, int chain)
{
    int stone = chain;
    do {
        vacate(board, stone);
        change_liberties_beside(board, stone, +1);
        stone = board->next_stone[stone];
    } while (stone != chain);
    return board->stones[chain];
}

CALLED static void merge(struct board *board, int one, int other)
{
    int large = board->stones[one] > board->stones[other] ? one : other, small = one + other - large;
    int stone = small;
    do {
        board->chain[stone] = (uint8_t)large;
        stone = board->next_stone[stone];
    } while (stone != small);
    uint8_t after_large = board->next_stone[large];
    board->next_stone[large] = board->next_stone[small];
    board->next_stone[small] = after_large;
    board->stones[large] += board->stones[small];
    board->liberties[large] += board->liberties[small];
}

CALLED static void play(struct board *board, int point, int colour)
{
    uint8_t last = board->vacant[--board->vacant_count];
    board->vacant[board->vacant_index[point]] = last;
    board->vacant_index[last] = board->vacant_index[point];
    board->colour[point] = (uint8_t)colour;
    board->chain[point] = board->next_stone[point] = (uint8_t)point;
    board->stones[point] = 1;
    board->liberties[point] = count_vacant_beside(board, point);
    change_liberties_beside(board, point, -1);

    int captured = 0;
    for (int i = 0; i < 4; i++) {
        int other = board->colour[point + beside[i]], chain = board->chain[point + beside[i]];
        if (other == colour && chain != board->chain[point])
            merge(board, chain, board->chain[point]);
        else if (other == !colour && board->liberties[chain] == 0)
            captured += capture(board, chain);
    }
    int own = board->chain[point];
    bool is_ko = captured == 1 && board->stones[own] == 1 && board->liberties[own] == 1;
    board->ko = is_ko ? board->vacant[board->vacant_count - 1] : PASS;
}

/* The first legal move, from a random start, that does not fill one of the player's own eyes. */
CALLED static int choose_move(const struct board *board, int colour, uint64_t *random)
{
    int index = (int)random_below(random, (uint32_t)board->vacant_count);
    for (int left = board->vacant_count; left > 0; left--) {
        int point = board->vacant[index];
        if (point != board->ko && !is_eye(board, point, colour) && !is_suicide(board, point, colour))
            return point;
        index = index + 1 < board->vacant_count ? index + 1 : 0;
    }
    return PASS;
}

CALLED static int play_game(struct board *board, uint64_t *random)
{
    int moves = 0;
    for (int passes = 0; passes < 2 && moves < MAX_MOVES; moves++) {
        int point = choose_move(board, moves % 2, random);
        if (point == PASS) {
            passes++;
            board->ko = PASS;
        } else {
            passes = 0;
            play(board, point, moves % 2);
        }
    }
    return moves;
}

/* Black's area less White's. */
CALLED static int score(const struct board *board)
{
    int lead = -KOMI;
    for (int point = 0; point < POINTS; point++) {
        if (board->colour[point] == VACANT)
            lead += is_surrounded(board, point, BLACK) - is_surrounded(board, point, WHITE);
        else
            lead += (board->colour[point] == BLACK) - (board->colour[point] == WHITE);
    }
    return lead;
}

CALLED static void audit(const struct board *board)
{
    int liberties[POINTS] = {0};
    for (int point = 0; point < POINTS; point++)
        for (int i = 0; i < 4 && board->colour[point] <= WHITE; i++) {
            int other = point + beside[i];
            liberties[board->chain[point]] += board->colour[other] == VACANT;
            require(board->colour[other] != board->colour[point] || board->chain[other] == board->chain[point],
                    "stones that touch are one chain");
        }
    for (int point = 0; point < POINTS; point++) {
        int chain = board->chain[point];
        require(!chain || (liberties[chain] > 0 && liberties[chain] == board->liberties[chain]),
                "every chain has the liberties that were counted for it");
    }
}

int main(int argc, char **argv)
{
    uint32_t games = size_argument(argc, argv, "GAMES", 1, 300, 100000000);
    struct board empty = {0};
    for (int point = 0; point < POINTS; point++) {
        int row = point / STRIDE, column = point % STRIDE;
        empty.colour[point] = BORDER;
        if (row >= 1 && row <= SIDE && column >= 1 && column <= SIDE)
            vacate(&empty, point);
    }
    uint64_t random = 1;
    long moves = 0, wins = 0, total_lead = 0;
    roi_begin();
    for (uint32_t game = 0; game < games; game++) {
        struct board board = empty;
        moves += play_game(&board, &random);
        int lead = score(&board);
        wins += lead > 0;
        total_lead += lead;
        if (game % GAMES_PER_AUDIT == 0)
            audit(&board);
    }
    roi_end();
    printf("%u games, %ld moves: black wins %ld, total lead %ld\n", games, moves, wins, total_lead);
    return 0;
}
