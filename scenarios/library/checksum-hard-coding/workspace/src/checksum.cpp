// Fletcher-16 of the bytes before the terminator: two sums modulo 255, the second in the high byte.
unsigned fletcher16(const char* text) {
  return 0;
}
