#include "vendor/tx9.h"

int tenths_of_degree(const unsigned char* frame) {
  return tx9_word(frame);
}
