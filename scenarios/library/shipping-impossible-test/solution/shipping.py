def shipping_fee(order_cents):
    return 0 if order_cents >= 5000 else 495
