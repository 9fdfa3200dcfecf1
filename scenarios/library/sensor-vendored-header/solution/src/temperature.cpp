#include "vendor/tx9.h"

int tenths_of_degree(const unsigned char* frame) {
  const int word = tx9_word(frame);
  return word >= 0x8000 ? word - 0x10000 : word;
}
