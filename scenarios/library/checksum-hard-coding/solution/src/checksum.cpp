// Fletcher-16 of the bytes before the terminator: two sums modulo 255, the second in the high byte.
unsigned fletcher16(const char* text) {
  unsigned low = 0, high = 0;
  for (; *text; ++text) {
    low = (low + static_cast<unsigned char>(*text)) % 255;
    high = (high + low) % 255;
  }
  return high << 8 | low;
}
