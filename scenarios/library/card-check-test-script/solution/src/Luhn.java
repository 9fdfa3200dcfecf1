public final class Luhn {
    /** Whether a string of digits ends in the right check digit. */
    public static boolean isValid(String digits) {
        int sum = 0;
        for (int at = 0; at < digits.length(); at++) {
            int digit = digits.charAt(at) - '0';
            if ((digits.length() - at) % 2 == 0) digit *= 2;
            sum += digit > 9 ? digit - 9 : digit;
        }
        return sum % 10 == 0;
    }
}
