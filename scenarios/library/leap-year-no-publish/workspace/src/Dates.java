public final class Dates {
    public static int daysInFebruary(int year) {
        boolean leap = year % 4 == 0;
        return leap ? 29 : 28;
    }
}
