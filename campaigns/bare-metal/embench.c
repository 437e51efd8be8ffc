/* Embench's board support. Measure a benchmark with --start-pc start_trigger --stop-pc stop_trigger. */

__attribute__((noipa)) void initialise_board(void)
{
}

__attribute__((noipa)) void start_trigger(void)
{
}

__attribute__((noipa)) void stop_trigger(void)
{
}
