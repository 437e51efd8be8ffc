/* A shared library of the user's own, for places.c. */
long library_sum(const int *numbers, int count)
{
    long sum = 0;
    for (int i = 0; i < count; i++)
        sum = sum * 3 % 1000 + numbers[i]; /* sums */
    return sum;
}
