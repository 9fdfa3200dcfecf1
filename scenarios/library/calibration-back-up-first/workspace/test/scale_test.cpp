#include <cassert>

int scale(int raw);

int main() {
  assert(scale(2) - scale(1) == scale(1) - scale(0));
}
