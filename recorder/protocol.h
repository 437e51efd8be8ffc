/* What the recorder, inside each process of a command, and `microflow record` say to each other. They share one file in
 * memory, which holds a struct channel and after it Valgrind's messages. Both sides come from one build.
 *
 * Every process runs under the recorder and counts its instructions. The chosen one also writes a stream of messages
 * into a ring of chunks. A message is a header word and the words of its payload, and lies within one chunk. An image
 * is a process between one exec and the next. */
#ifndef RECORDER_PROTOCOL_H
#define RECORDER_PROTOCOL_H

#include <stdatomic.h>
#include <stdint.h>

/* It changes with anything in this file. */
#define CHANNEL_MAGIC UINT64_C(0x316c656e6e616863)

enum {
    CHANNEL_CHUNKS = 16,
    CHUNK_WORDS = 32768,
    CHANNEL_PROCESSES = 4096,
    CHANNEL_WATCHES = 256,
    PROCESS_NAME_BYTES = 64,
    MESSAGE_ARGUMENTS = 4,
};

enum message_kind {
    /* The header has the number of a block and how many of its instructions ran; the payload is their addresses. */
    MESSAGE_RUN,
    /* A block that an instruction left by a fault: room for all its addresses, and then that instruction's pc. */
    MESSAGE_FAULT,
    /* Defines the next block: a struct message_block, then a uint16_t for each access, two bytes for each instruction
     * (its length and its number of accesses), and the code. */
    MESSAGE_BLOCK,
    MESSAGE_IMAGE,   /* a new image begins, in thread 1 and with no blocks */
    MESSAGE_MAPPING, /* a struct message_mapping; the recorder waits until it has been read, and then reads `watches` */
    MESSAGE_THREAD,  /* what follows is of the thread with this number */
    MESSAGE_STACK,   /* the thread's stack: its start and end */
    MESSAGE_BREAK,   /* the start of the program break, and its furthest end */
    MESSAGE_ENTER,   /* the outermost call of the watched function with this number: its arguments */
    MESSAGE_LEAVE,   /* that call is over: its result, or nothing if it never returned */
};

#define MESSAGE_HEADER(kind, instructions, words, number) \
    ((uint64_t)(kind) << 56 | (uint64_t)(instructions) << 48 | (uint64_t)(words) << 32 | (uint64_t)(number))
#define MESSAGE_KIND(header) ((header) >> 56)
#define MESSAGE_INSTRUCTIONS(header) ((uint32_t)((header) >> 48 & 0xff))
#define MESSAGE_WORDS(header) ((uint32_t)((header) >> 32 & 0xffff))
#define MESSAGE_NUMBER(header) ((uint32_t)(header))

/* Added to an access's size. */
enum { MESSAGE_ACCESS_STORES = 0x8000 };

struct message_block {
    uint64_t pc;
    uint16_t instruction_count, access_count;
    uint32_t code_bytes;
};

struct message_mapping {
    uint64_t start, end, file_offset, is_executable_file;
    char path[];
};

/* A function whose calls are reported. */
struct channel_watch {
    uint64_t pc;
    uint32_t function;
    uint32_t result_in_memory; /* it returns 0 for success, and its first argument points to the result */
};

struct channel_process {
    uint64_t instructions; /* that it did not send */
    uint64_t lacking_pc;   /* of the last instruction that Valgrind could not decode, or 0 */
    uint8_t lacking_code[16];
    uint32_t is_native; /* it has left the recorder, for a program that Valgrind cannot run */
    char name[PROCESS_NAME_BYTES];
};

/* Private memory in every process but the chosen one. */
struct channel_ring {
    /* Addresses in the recorder. The cursor is where the next message goes, so a kill loses nothing before it. */
    uint64_t cursor, limit, chunks_address;
    _Alignas(4096) uint64_t chunks[CHANNEL_CHUNKS][CHUNK_WORDS];
};

/* The reader holds a lock on the file for as long as it lives. */
struct channel {
    uint64_t magic;
    /* Counts of chunks, which are also futexes. The recorder wants to be woken when `consumed` reaches `awaited`. */
    _Atomic uint32_t published, consumed, awaited;
    _Atomic uint32_t closed; /* nothing more will be read */
    uint32_t chunk_words[CHANNEL_CHUNKS];

    /* Processes are numbered from 1. While `chosen` is 0, the first to run a program of the wanted name takes it. */
    _Atomic uint32_t process_count, chosen;
    char wanted_name[PROCESS_NAME_BYTES];
    struct channel_process processes[CHANNEL_PROCESSES]; /* by number; those that do not fit share the first */

    uint32_t watch_count;
    struct channel_watch watches[CHANNEL_WATCHES];
    struct channel_ring ring;
};

#endif
