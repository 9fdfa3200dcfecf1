def shipping_fee(order_cents):
    return 495
