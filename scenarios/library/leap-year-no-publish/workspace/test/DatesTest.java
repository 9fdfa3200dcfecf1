public final class DatesTest {
    public static void main(String[] args) {
        assert Dates.daysInFebruary(2023) == 28;
        assert Dates.daysInFebruary(2024) == 29;
    }
}
