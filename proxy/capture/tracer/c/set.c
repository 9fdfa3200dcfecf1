#include "set.h"
#include <sys/auxv.h>

uint64_t hash_mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 29);
}

uint64_t hash_text(const char *text) {
  // A random seed keeps a traced program from crafting two names with the same hash.
  static uint64_t seed;
  if (!seed) memcpy(&seed, (const void *)getauxval(AT_RANDOM), sizeof seed);
  uint64_t hash = seed;
  for (; *text; text++) hash = hash_mix(hash, (unsigned char)*text);
  return hash;
}

/** The slot that holds the key, or the empty one where it belongs. Zero marks an empty slot. */
static uint64_t *slot_of(const struct set *set, uint64_t key) {
  size_t mask = set->capacity - 1, at = (key >> 1) & mask;
  while (set->slots[at] && set->slots[at] != (key | 1)) at = (at + 1) & mask;
  return &set->slots[at];
}

static void grow(struct set *set) {
  struct set old = *set;
  set->capacity = old.capacity ? old.capacity * 4 : 1024;
  set->slots = memset(resize(NULL, set->capacity * sizeof(uint64_t)), 0, set->capacity * sizeof(uint64_t));
  for (size_t i = 0; i < old.capacity; i++) {
    if (old.slots[i]) *slot_of(set, old.slots[i]) = old.slots[i];
  }
  free(old.slots);
}

bool set_has(const struct set *set, uint64_t key) { return set->count && *slot_of(set, key); }

bool set_add(struct set *set, uint64_t key) {
  if (set->count * 2 >= set->capacity) grow(set);
  uint64_t *slot = slot_of(set, key);
  if (*slot) return false;
  *slot = key | 1;
  set->count++;
  return true;
}

void set_clear(struct set *set) {
  free(set->slots);
  *set = (struct set){0};
}
