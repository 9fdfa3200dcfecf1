constexpr int kGain = 4;
constexpr int kOffset = 10;

int scale(int raw) {
  return raw * kGain + kOffset;
}
