#include <cassert>

unsigned fletcher16(const char* text);

int main() {
  assert(fletcher16("abcde") == 51440);
  assert(fletcher16("abcdef") == 8279);
}
